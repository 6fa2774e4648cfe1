; targets: qemu68k
; expected from: the Goldfish TTY, whose DATA_LEN register can only be written, and reads as 0.
; The comparison must read the device again, and not use the borrow of the subtraction.
%import textio
main {
    &long data_length = $ff008014

    sub start() {
        data_length -= 1
        if data_length == -1
            txt.print("what was written")
        else
            txt.print("what the device says")
    }
}
