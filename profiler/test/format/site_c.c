/* Each call is followed by the name that the report has to give it. */
void barrier(void);

static volatile int calls;

__attribute__((always_inline)) static inline void inlined(void)
{
    barrier(); /* site: inlined */
    calls++;
}

__attribute__((noinline)) static void exchange(void)
{
    barrier(); /* site: exchange */
    inlined();
    inlined();
}

int main(void)
{
    exchange();
    return 0;
}
