/* Each call is followed by the name that the report has to give it, and a call that leads to it by
 * that name and its own. */
void barrier(void);

static volatile int calls;

__attribute__((always_inline)) static inline void inlined(void)
{
    barrier(); /* site: inlined */
    calls++;
}

__attribute__((noinline)) static void exchange(void)
{
    barrier(), barrier(); /* site: exchange */
    inlined();            /* inlined is called from exchange */
    inlined();            /* inlined is called from exchange */
}

int main(void)
{
    exchange(); /* exchange is called from main */
    return 0;
}
