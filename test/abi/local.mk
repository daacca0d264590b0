TESTS += test/abi/abi.sh test/abi/man.sh
EXTRA_DIST += test/abi/abi.sh test/abi/man.sh test/abi/libwtime.abi test/abi/libwtime-mpi.abi \
	test/abi/libwtime-preload.abi test/abi/private.supp

# After adding a function or a field, record it.
PHONY += abi-baseline
abi-baseline: all
	for library in libwtime libwtime-mpi libwtime-preload; do \
	    abidw --no-corpus-path --no-comp-dir-path --no-show-locs --short-locs --no-elf-needed \
	        --headers-dir $(srcdir)/include --drop-private-types --drop-undefined-syms \
	        --exported-interfaces-only --type-id-style hash \
	        --suppressions $(srcdir)/test/abi/private.supp \
	        .libs/$$library.so >$(srcdir)/test/abi/$$library.abi || exit; \
	done
