/* A program on that library. It prints the timer kind, and fails unless the time advances. */
#include <stdio.h>
#include <unistd.h>

double acme_seconds(void);
const char *acme_kind(void);

int main(void)
{
    const double start = acme_seconds();

    usleep(2000);
    puts(acme_kind());
    return acme_seconds() - start < 0.001;
}
