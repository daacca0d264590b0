# Plots the samples of sync_kept. Each point is the worst of one of POINTS equal stretches.
function x(seconds) { return 70 + 420 * seconds / time[NR] }
function y(ns) { return 300 - 34 * log(ns < 1 ? 1 : ns) / log(10) }

function curve(field, colour, label,    i, worst) {
    printf "<polyline fill='none' stroke='%s' stroke-width='1.5' points='", colour
    for (i = 1; i <= NR; i++) {
        if (apart[field, i] > worst)
            worst = apart[field, i]
        if (int(i * POINTS / NR) > int((i - 1) * POINTS / NR)) {
            printf "%.1f,%.1f ", x(time[i]), y(worst)
            last = worst
            worst = 0
        }
    }
    printf "'/>\n<text x='498' y='%.0f' fill='%s'>%s</text>\n", y(last) + 4, colour, label
}

{
    time[NR] = $1
    for (field = 2; field <= 4; field++)
        apart[field, NR] = $field < 0 ? -$field : $field
}

END {
    POINTS = 150
    print "<svg xmlns='http://www.w3.org/2000/svg' width='700' height='350'",
        "font-family='sans-serif' font-size='13'>\n<rect width='700' height='350' fill='white'/>"
    split("1 ns,10 ns,100 ns,1 µs,10 µs,100 µs,1 ms,10 ms,100 ms", names, ",")
    for (i = 0; i <= 8; i++)
        printf "<path d='M70 %.0fH490' stroke='#ddd'/><text x='62' y='%.0f' text-anchor='end'>%s</text>\n",
            y(10 ^ i), y(10 ^ i) + 4, names[i + 1]
    for (i = 0; i <= 5; i++)
        printf "<text x='%d' y='318' text-anchor='middle'>%.0f</text>\n", x(time[NR] * i / 5), time[NR] * i / 5
    print "<text x='280' y='340' text-anchor='middle'>seconds</text>"
    print "<text x='70' y='18'>How far two ranks' times differ</text>"
    curve(2, "#c0392b", "the MPI's own timer")
    curve(3, "#666666", "synced once")
    curve(4, "#1f6fb2", "kept by --global")
    print "</svg>"
}
