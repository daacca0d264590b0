PHONY += check-install
check-install: dist
	$(AM_V_at)top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' MPICC='$(MPICC)' \
	    $(SHELL) $(srcdir)/test/install/installed.sh '$(abs_top_builddir)/$(distdir).tar.gz'
EXTRA_DIST += test/install/installed.sh test/install/consumers.sh test/install/examples.sh \
	test/install/CMakeLists.txt test/install/clock.c test/install/ranks.c test/install/unaware.c \
	test/install/declared.c test/install/declared.f90 test/install/nas.c test/install/nas.f90 \
	test/install/wrappers.sh test/install/link_orders.sh test/install/link_orders/CMakeLists.txt \
	test/install/link_orders/app.c test/install/link_orders/solver.c
