; targets: virtual c64 qemu68k
; A constant may call the library's pure subs, and gets what the call gives at run time.
%import floats
%import fmt
%import math
%import strings
%zeropage basicsafe

main {
    const ubyte SINE = math.sin8u(12)
    const ANGLE = math.atan2(40, 0, 10, 20)
    const float ROOT = floats.pow(floats.clampf(100, 0, 6.25), 0.5)
    byte[] table = [math.cos8(128), math.sinr8(45), math.log2w(5000)]

    sub start() {
        fmt.line(SINE == math.sin8u(12) and ANGLE == math.atan2(40, 0, 10, 20))
        fmt.line([strings.isdigit('7'), strings.isletter('7')])
        fmt.line(table)
        fmt.line(ROOT)
    }
}

; expected from: working through the program, with the library's reference
