# Holds C files to the architecture: a folder includes only from the floors below it, and only cli/ prints or exits.
# assert() may state an invariant anywhere: like a crash, it ends the program only through a bug.
BEGIN {
    below["base"] = ""
    below["formats"] = "base"
    below["keyconv"] = "base"
    below["mapping"] = "base formats"
    below["gen/state"] = "base formats keyconv mapping"
    below["gen/run"] = below["gen/plan"] = below["gen/handoff"] = below["gen/state"] " gen/state"
    below["cli"] = below["gen/run"] " gen/run gen/plan gen/handoff"
}

function floor_of(path,    name) {
    for (name in below)
        if (index(path, name "/") == 1)
            return name
    return ""
}

function report(finding) {
    printf "%s:%d: %s\n", FILENAME, FNR, finding
    status = 1
}

# The line without comments, strings and character constants. A comment may go on from the line before.
function code_of(line,    code, token) {
    if (in_comment)
        line = "/*" line
    in_comment = 0
    while (match(line, /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'|\/\*|\/\/.*/)) {
        code = code substr(line, 1, RSTART - 1) " "
        token = substr(line, RSTART, RLENGTH)
        line = substr(line, RSTART + RLENGTH)
        if (token == "/*") {
            in_comment = !index(line, "*/")
            line = in_comment ? "" : substr(line, index(line, "*/") + 2)
        }
    }
    return code line
}

FNR == 1 {
    own = floor_of(FILENAME)
    if (own == "" && FILENAME !~ /^(tests|bench)\//)
        report("this folder has no floor: add it to scripts/floors.awk")
}

own == "" { next }

/^# *include *["<]/ {
    split($0, parts, /["<>]/)
    other = floor_of(parts[2])
    if (other == "" && /"/ && parts[2] !~ /^[a-z_]+\.inc$/ || parts[2] ~ /\.\.\//)
        report("include " parts[2] " by its path from the project's root")
    else if (other != "" && other != own && !index(" " below[own] " ", " " other " "))
        report(own "/ may not include from " other "/")
}

own != "cli" {
    code = " " code_of($0) " "
    if (code ~ /[^A-Za-z0-9_.>](v?printf|puts|putchar|perror|errx?|warnx?|exit|quick_exit|abort) *\(/ ||
        code ~ /[^A-Za-z0-9_.>](stdout|stderr)[^A-Za-z0-9_]/)
        report("only cli/ prints or exits: return an error instead")
}

END { exit status }
