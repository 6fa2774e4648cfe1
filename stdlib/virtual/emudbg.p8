; Messages to the console of the host.
%option ignore_unused
%import textio

emudbg {
    ; Whether the program runs in an emulator.
    sub is_emulator() -> bool {
        return true
    }

    ; Writes a character to the console.
    sub console_chrout(ubyte char) {
        txt.chrout(char)
    }

    ; Writes a string to the console.
    sub console_write(str message) {
        txt.print(message)
    }

    ; Starts a new line on the console.
    sub console_nl() {
        txt.nl()
    }

    ; Writes a byte to the console as the first debugging value.
    sub console_value1(ubyte value) {
        show('1', value)
    }

    ; Writes a byte to the console as the second debugging value.
    sub console_value2(ubyte value) {
        show('2', value)
    }

    private sub show(ubyte which, ubyte value) {
        txt.print("User debug ")
        txt.chrout(which)
        txt.print(": ")
        txt.print_ubhex(value, true)
        txt.nl()
    }
}
