/* What wtime-run asks of libwtime-global. It passes each request in an environment variable. */
#ifndef WTIME_REQUESTS_INCLUDED
#define WTIME_REQUESTS_INCLUDED

#define REPORT_VARIABLE "WTIME_RUN_REPORT"       /* a file's name */
#define TRACE_VARIABLE "WTIME_RUN_TRACE"         /* likewise */
#define HARMONIZE_VARIABLE "WTIME_RUN_HARMONIZE" /* a switch */
#define PROCESS_VARIABLE "WTIME_RUN_PROCESS"     /* the process that wtime-run became */
#define BEGAN_VARIABLE "WTIME_RUN_BEGAN"         /* when it started, in ns since 1970 */
#define TOOL_VARIABLE "WTIME_RUN_TOOL"           /* the path of wtime-report */

enum feature { FEATURE_REPORT = 1, FEATURE_TRACE = 2, FEATURE_HARMONIZE = 4 };

#endif
