; Makes the message of a failed check readable. A machine whose text a program can hide has its own version of this.
%option no_symbol_prefixing, ignore_unused

prog8_check {
    %option merge

    private inline sub reclaim_screen() {
    }
}
