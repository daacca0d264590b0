/* libFuzzer's entry, for fuzz.sh. An input is the records of a job, one after another. */
#include "private_config.h"

#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* fuzz.sh makes these links to /dev/null. */
    static const char *const reports[] = {"null.txt", "null.json", "null.html"};
    static unsigned tries;
    char *bytes = malloc(size + 1);

    memcpy(bytes, data, size);
    repair_and_merge(bytes, size, reports[tries++ % 3]);
    free(bytes);
    return 0;
}
