; targets: virtual c64 qemu68k
; With more addressed variables than the optimizer tells apart, the distance between any two still leads to the second.
%import textio
%zeropage basicsafe
main {
    ubyte[4] a0
    ubyte[4] a1
    ubyte[4] a2
    ubyte[4] a3
    ubyte[4] a4
    ubyte[4] a5
    ubyte[4] a6
    ubyte[4] a7
    ubyte[4] a8
    ubyte[4] a9
    ubyte[4] a10
    ubyte[4] a11
    ubyte[4] a12
    ubyte[4] a13
    ubyte[4] a14
    ubyte[4] a15
    ubyte[4] a16
    ubyte[4] a17
    ubyte[4] a18
    ubyte[4] a19
    ubyte[4] a20
    ubyte[4] a21
    ubyte[4] a22
    ubyte[4] a23
    ubyte[4] a24
    ubyte[4] a25
    ubyte[4] a26
    ubyte[4] a27
    ubyte[4] a28
    ubyte[4] a29
    ubyte[4] a30
    ubyte[4] a31
    ubyte[4] a32
    ubyte[4] a33
    ubyte[4] a34
    ubyte[4] a35
    ubyte[4] a36
    ubyte[4] a37
    ubyte[4] a38
    ubyte[4] a39
    ubyte[4] a40
    ubyte[4] a41
    ubyte[4] a42
    ubyte[4] a43
    ubyte[4] a44
    ubyte[4] a45
    ubyte[4] a46
    ubyte[4] a47
    ubyte[4] a48
    ubyte[4] a49
    ubyte[4] a50
    ubyte[4] a51
    ubyte[4] a52
    ubyte[4] a53
    ubyte[4] a54
    ubyte[4] a55
    ubyte[4] a56
    ubyte[4] a57
    ubyte[4] a58
    ubyte[4] a59
    pointer[] all = [
        &a0, &a1, &a2, &a3, &a4, &a5, &a6, &a7, &a8, &a9,
        &a10, &a11, &a12, &a13, &a14, &a15, &a16, &a17, &a18, &a19,
        &a20, &a21, &a22, &a23, &a24, &a25, &a26, &a27, &a28, &a29,
        &a30, &a31, &a32, &a33, &a34, &a35, &a36, &a37, &a38, &a39,
        &a40, &a41, &a42, &a43, &a44, &a45, &a46, &a47, &a48, &a49,
        &a50, &a51, &a52, &a53, &a54, &a55, &a56, &a57, &a58, &a59
    ]
    ubyte @shared one = 1

    sub start() {
        @(all[one]) = 1
        a24[1] = 1
        pointer to24 = &a24 + one
        @(&a0 + (to24 - &a0)) = 2
        txt.print_ub(a24[1])
        a25[1] = 1
        pointer to25 = &a25 + one
        @(&a0 + (to25 - &a0)) = 2
        txt.print_ub(a25[1])
        a26[1] = 1
        pointer to26 = &a26 + one
        @(&a0 + (to26 - &a0)) = 2
        txt.print_ub(a26[1])
        a31[1] = 1
        pointer to31 = &a31 + one
        @(&a0 + (to31 - &a0)) = 2
        txt.print_ub(a31[1])
        txt.nl()
    }
}

; expected from: working through the program
