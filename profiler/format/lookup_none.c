#include "private_config.h"

#include "findings.h"

void wtimep_look_up(struct findings *job)
{
    if (job->site_count || job->open_call_count)
        job->lookup_note =
            "Call sites have no names and lines, since wtime was built without libdw.";
}
