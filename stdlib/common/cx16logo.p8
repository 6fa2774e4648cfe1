; The Commander X16's butterfly, in seven lines of seven characters.
%option ignore_unused
%import textio

cx16logo {
    pointer[7] @nosplit logo_lines = ["#     #", "##   ##", "### ###", " ## ## ", " ## ## ", "### ###", "#     #"]

    ; Prints the logo from the cursor's line down.
    sub logo() {
        for line in logo_lines {
            txt.print(line)
            txt.nl()
        }
    }

    ; Prints the logo with its top left at a position.
    sub logo_at(ubyte column, ubyte row) {
        for line in logo_lines {
            txt.plot(column, row)
            txt.print(line)
            row++
        }
    }
}
