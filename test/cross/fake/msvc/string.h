/* What the public headers need of Microsoft's <string.h>, which is not to be had here. */
#include <stddef.h>

int memcmp(const void *left, const void *right, size_t size);
