; targets: c64 cx16
; A text of more than a page is printed whole.
%import textio
%zeropage dontuse

main {
    uword text = memory("text", 301, 0)

    sub start() {
        for index in 0 to 299
            @(text + index) = if index % 60 == 59 then '\n' else '0' + lsb(index / 60)
        @(text + 300) = 0
        txt.print(text)
    }
}

; expected from: working through the program
