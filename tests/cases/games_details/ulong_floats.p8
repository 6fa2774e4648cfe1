; expected from: arithmetic
; A ulong from 2^31 on converts to and from a float, and steps and chooses as an unsigned number.
%import floats
%import fmt
%zeropage basicsafe

main {
    ulong @shared large = 3221225472
    ulong @shared small = 1000

    sub start() {
        float real = large as float
        fmt.line(real > 3.0e9 and real < 3.3e9)
        fmt.line(real as ulong == large)
        fmt.line((real * 1.25) as ulong == 4026531840)
        fmt.line((small as float) as ulong == small)
        fmt.line(sqrt(large))
        fmt.line(large / 65536 as uword)
        fmt.line(large % 1000 as uword)
        ubyte passes
        ulong at
        for at in 2147483646 to large step 536870912  passes++
        for at in large downto large - 2  passes += 10
        fmt.line(passes)
        when large {
            1000 -> fmt.line("small")
            3221225472 -> fmt.line("large")
            4294967295 -> fmt.line("largest")
        }
    }
}
