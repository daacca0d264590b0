core_sources += src/sync/measure.c src/sync/link.c src/sync/link.h src/sync/samples.c \
	src/sync/samples.h src/sync/bound.c src/sync/fit.c src/sync/fit.h src/sync/model.c \
	src/sync/model.h
if WIDE_ATOMICS
core_sources += src/sync/mapped.c
else
core_sources += src/sync/mapped_locked.c
endif
