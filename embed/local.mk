# The two ways into another library. doc/embedding.md describes both.
if EMBEDDED
noinst_LTLIBRARIES += libwtime-embedded.la
libwtime_embedded_la_SOURCES = $(core_sources)

check_PROGRAMS += test/embed/embedded
TESTS += test/embed/embedded
test_embed_embedded_SOURCES = test/cross/contract.c
test_embed_embedded_CFLAGS = $(test_cflags)
test_embed_embedded_LDADD = libwtime-embedded.la
endif

single_inputs = embed/amalgamate.awk embed/wtime.c.in embed/wtime.h.in
EXTRA_DIST += $(single_inputs)

# Writes wtime.c and wtime.h into the shell's $folder.
write_single = $(MKDIR_P) "$$folder" && for file in wtime.h wtime.c; do \
	    (cd $(srcdir) && $(AWK) -f embed/amalgamate.awk -v version='$(VERSION)' \
	        -v counter_sources='$(counter_sources)' -v direct_sources='$(direct_sources)' \
	        -v common_sources='$(common_clock_sources)' embed/$$file.in) >"$$folder/$$file.new" && \
	    cat -s "$$folder/$$file.new" >"$$folder/$$file" && rm "$$folder/$$file.new" || exit; done

PHONY += single
single:
	$(AM_V_GEN)folder=single; $(write_single)
# Without the profiler, its folder is copied whole, with what configure may have put there.
dist-hook:
	folder='$(distdir)/single'; $(write_single)
	find '$(distdir)' -name .deps -prune -exec rm -rf {} +

# In the source folder they are the tarball's, and stay.
clean-local:
	test '$(srcdir)' = . || rm -rf single
