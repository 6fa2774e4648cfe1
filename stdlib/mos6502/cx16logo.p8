; The Commander X16's butterfly, in seven lines of seven PETSCII characters. It leaves the text color white.
%option ignore_unused
%import textio

cx16logo {
    uword[7] @nosplit logo_lines = [
        petscii:"\x9c\x12\xdf\x92     \x12\xa9\x92",
        petscii:"\x9a\x12 \xdf\x92   \x12\xa9 \x92",
        petscii:"\x9f\x12  \xdf\x92 \x12\xa9  \x92",
        petscii:"\x1e \xdf\x12 \x92 \x12 \x92\xa9 ",
        petscii:"\x9e \x12\xa9 \x92 \x12 \xdf\x92 ",
        petscii:"\x81\x12  \x92\xa9 \xdf\x12  \x92",
        petscii:"\x1c\x12 \x92\xa9   \xdf\x12 \x92\x05"
    ]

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
