EXTRA_DIST += src/bindings/mpich/mpl_timer.h
