#include "private_config.h"

#include <errno.h>
#include <wtime/scope.h>

#include "base/decimal.h"

/* While the scope is suspended, `scope->cpu` is the CPU time that it has used. While it runs, it is
 * that minus the process's CPU time when it was resumed. */
static void tally_cpu(wtime_scope *scope, int sign)
{
    const int saved_errno = errno;
    wtime_cpu_time now;

    if (!(scope->flags & WTIME_SCOPE_CPU))
        return;
    scope->cpu_error |= wtime_process_cpu(&now);
    scope->cpu.user.ns += sign * now.user.ns;
    scope->cpu.system.ns += sign * now.system.ns;
    errno = saved_errno;
}

/* One call, so that the lines of several threads do not mix. */
static void print(const wtime_scope *scope)
{
    const int saved_errno = errno;
    const char *ending = scope->flags & WTIME_SCOPE_NO_NEWLINE ? "" : "\n";
    const struct decimal real = wtimep_decimal_seconds(scope->real.banked);

    if (!(scope->flags & WTIME_SCOPE_CPU))
        fprintf(scope->stream, "%s: %s s%s", scope->title, real.text, ending);
    else if (scope->cpu_error)
        fprintf(scope->stream, "%s: user unknown, system unknown, real %s s%s", scope->title,
                real.text, ending);
    else
        fprintf(scope->stream, "%s: user %s s, system %s s, real %s s%s", scope->title,
                wtimep_decimal_seconds(scope->cpu.user).text,
                wtimep_decimal_seconds(scope->cpu.system).text, real.text, ending);
    errno = saved_errno;
}

wtime_scope wtime_scope_begin(const char *title, FILE *stream, wtime_stopwatch *total,
                              unsigned flags)
{
    wtime_scope scope = {
        .flags = flags, .title = title ? title : "(null)", .stream = stream, .total = total};

    wtime_scope_resume(&scope);
    return scope;
}

void wtime_scope_suspend(wtime_scope *scope)
{
    if (scope->real.running) {
        wtime_stopwatch_stop(&scope->real);
        tally_cpu(scope, 1);
    }
}

void wtime_scope_resume(wtime_scope *scope)
{
    if (!scope->real.running && !(scope->flags & WTIME_SCOPE_OFF)) {
        tally_cpu(scope, -1);
        wtime_stopwatch_start(&scope->real);
    }
}

void wtime_scope_end(wtime_scope *scope)
{
    if (scope->flags & WTIME_SCOPE_OFF)
        return;
    wtime_scope_suspend(scope);
    if (scope->total)
        wtime_stopwatch_add(scope->total, &scope->real);
    if (scope->stream && !(scope->flags & WTIME_SCOPE_QUIET))
        print(scope);
    scope->flags |= WTIME_SCOPE_OFF;
}
