# The recording of MPI calls and its analysis, neither of which knows MPI.
libwtime_job_report_la_SOURCES += src/analysis/analyse.c src/analysis/analyse.h \
	src/analysis/causes.c src/analysis/conclusions.c src/analysis/edges.c src/analysis/excerpt.c \
	src/analysis/excerpt.h src/analysis/findings.h src/analysis/graph.h src/analysis/late.c \
	src/analysis/ledger.h src/analysis/map.c src/analysis/map.h src/analysis/parcel.c \
	src/analysis/parcel.h src/analysis/peers.c src/analysis/totals.c src/analysis/waiting.c \
	src/record/calls.c src/record/calls.h src/record/calls_lane.c src/record/calls_lane.h \
	src/record/calls_sampler.c src/record/instants.h
libwtime_job_report_la_LIBADD += -lm
