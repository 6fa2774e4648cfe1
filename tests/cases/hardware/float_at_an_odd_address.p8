; targets: qemu68k
; expected from: the number that is stored
; A float whose address may be odd is moved a byte at a time, and the IR of that must pass --verify.
%import floats
%import textio
main {
    float @shared x = 1.5
    ubyte[20] @alignword buf
    ubyte @shared n = 1
    sub start() {
        pokef(&buf + n, x)
        txt.print_f(peekf(&buf + n))
    }
}
