/* A benchmark that declares the timer itself. With OWN_WTIME, it has a wtime() that gives -1. */
double wtime(void), wtick(void);

int main(void)
{
    const double start = wtime();

#ifdef OWN_WTIME
    if (start != -1)
        return 1;
#else
    while (wtime() - start < 1e-3)
        continue;
#endif
    return wtick() > 0 && wtick() < 0.1 ? 0 : 1;
}
