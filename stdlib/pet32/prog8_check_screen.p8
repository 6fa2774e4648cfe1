; Makes the message of a failed check readable, whatever the program has done to the picture.
%option no_symbol_prefixing, ignore_unused
%import textio

prog8_check {
    %option merge

    private sub reclaim_screen() {
        sys.restore_irq()
        cbm.CLRCHN()                ; or the message might go to a file
    }
}
