#ifndef TEST_LOOP_CHAIN_INCLUDED
#define TEST_LOOP_CHAIN_INCLUDED

/* Each multiplication needs the one before, so the time is in proportion to `length`. */
static inline unsigned long multiply_in_chain(unsigned long x, long length)
{
    for (long i = 0; i < length; i++) {
        x *= x;
        __asm__ volatile("" : "+r"(x));
    }
    return x;
}

#endif
