TESTS += test/embed/embed.sh test/embed/two_files.sh
EXTRA_DIST += test/embed/embed.sh test/embed/host.ac test/embed/host.am test/embed/host.c \
	test/embed/three_copies.c test/embed/two_files.sh test/embed/acme.c test/embed/user.c \
	test/embed/CMakeLists.txt test/embed/meson.build

# The clock's contract, on the two files. They have to pick the kind that configure has picked.
single_tests = test/embed/single
portable_tests += $(single_tests)
check_PROGRAMS += test/embed/single
TESTS += test/embed/single
test_embed_single_SOURCES = test/cross/contract.c
nodist_test_embed_single_SOURCES = test/embed/generated/wtime.c
test_embed_single_CFLAGS = $(test_cflags)
if !AUTO_KIND
test_embed_single_CFLAGS += -DWTIME_WITH_TIMER=$(WTIME_KIND)
endif
CLEANFILES += test/embed/generated/wtime.c test/embed/generated/wtime.h

test/embed/generated/wtime.c: $(single_inputs) $(core_sources) include/wtime.h Makefile
	$(AM_V_GEN)folder=test/embed/generated; $(write_single)
