/* Expands WRAP, which the includer defines, for each row of calls.h and each large-count form. */
#define WRAP_LARGE(name, ...) WRAP(name##_c, __VA_ARGS__)

#define COUNT int
EACH_OTHER_CALL(WRAP)
EACH_LARGE_CALL(WRAP)
#undef COUNT

#define COUNT int64_t
EACH_LARGE_CALL(WRAP_LARGE)
#undef COUNT
