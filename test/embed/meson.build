# A host with wtime.c and wtime.h beside its own source.
project('acme', 'c', default_options: ['c_std=gnu11', 'warning_level=2', 'werror=true'])

acme = shared_library('acme', 'acme.c', 'wtime.c', c_args: '-DWTIME_WITH_PREFIX=acme_')

executable('user', 'user.c', link_with: acme)
