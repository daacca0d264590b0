core_sources += src/sync/tree.c src/sync/link.c src/sync/link.h src/sync/samples.c \
	src/sync/samples.h src/sync/estimate.c src/sync/fit.c src/sync/fit.h src/sync/model.c \
	src/sync/model.h
if WIDE_ATOMICS
core_sources += src/sync/global.c
else
core_sources += src/sync/global_locked.c
endif
