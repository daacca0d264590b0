! An OpenMP program that knows nothing of wtime.
program dropin_openmp
    use omp_lib
    implicit none

    print '(f0.3, 1x, f0.3)', omp_get_wtime(), omp_get_wtick()
end program
