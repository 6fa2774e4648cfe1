; targets: virtual virtual32 c64 qemu68k
; %asmbinary takes a whole file or a piece of it, and labels give its ends.
%import textio
%zeropage basicsafe

main {
    sub start() {
        show(&data.piece - &data.whole)
        show(&data.rest - &data.piece)
        show(&data.end - &data.rest)
        show(@(&data.whole))
        show(@(&data.piece))
        show(@(&data.rest + 1))
        show(@(&inside))
        txt.nl()
        return
    inside:
        %asmbinary "digits.bin", 9
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

data {
whole:
    %asmbinary "digits.bin"
piece:
    %asmbinary "digits.bin", 2, 4
rest:
    %asmbinary "digits.bin", 6
end:
}

; expected from: working through the program
