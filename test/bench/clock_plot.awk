# Draws doc/speed.svg from the output of `make bench-clock-gaps`: its rows for one thread.
function x(panel, us) { return 60 + panel * 370 + 48 * log(us) / log(10) }
function y(ns) { return 290 - 80 * log(ns / 10) / log(10) }

function axes(panel, title,    i, names) {
    printf "<text x='%d' y='24'>%s</text>\n", x(panel, 1), title
    split("10 ns,100 ns,1 µs,10 µs", names, ",")
    for (i = 1; i <= 4; i++)
        printf "<path d='M%d %.0fh288' stroke='#ddd'/><text x='%d' y='%.0f' text-anchor='end'>%s</text>\n",
            x(panel, 1), y(10 ^ i), x(panel, 1) - 6, y(10 ^ i) + 4, names[i]
    split("1 µs,100 µs,10 ms,1 s", names, ",")
    for (i = 1; i <= 4; i++)
        printf "<text x='%d' y='308' text-anchor='middle'>%s</text>\n", x(panel, 100 ^ (i - 1)), names[i]
    printf "<text x='%d' y='328' text-anchor='middle'>gap before the pair</text>\n", x(panel, 1000)
}

function curve(panel, timer,    row) {
    printf "<polyline fill='none' stroke='%s' stroke-width='2' points='", colours[timer]
    for (row = 1; row <= rows; row++)
        printf "%.1f,%.1f ", x(panel, gap[row]), y(ns[row, panel, timer])
    print "'/>"
}

$1 == 1 {
    gap[++rows] = $2
    for (timer = 1; timer <= 4; timer++) {
        ns[rows, 0, timer] = $(2 + timer)
        ns[rows, 1, timer] = $(1 + NF / 2 + timer)
    }
}

END {
    split("wtime(),the drop-in,MPICH,Open MPI", timers, ",")
    split("#1f6fb2,#6fc0e8,#c0392b,#e69f00", colours, ",")
    print "<svg xmlns='http://www.w3.org/2000/svg' width='750' height='340'",
        "font-family='sans-serif' font-size='13'>\n<rect width='750' height='340' fill='white'/>"
    axes(0, "What an empty interval reads")
    axes(1, "What the pair of reads costs")
    for (timer = 1; timer <= 4; timer++) {
        curve(0, timer)
        curve(1, timer)
        printf "<text x='68' y='%d' fill='%s'>%s</text>\n", 52 + 16 * timer, colours[timer], timers[timer]
    }
    print "</svg>"
}
