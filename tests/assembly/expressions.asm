; Numbers, operators and functions.
base = $1234
    .byte 1, $ff, %1010_0101, 1_0, 'A', "a", <base, >base, `$123456, <base+1, >base+$100, >(base)+1
    .word base, <>$123456, ><base, >`$123456, 1 << 15, $8000 >> 3, 2 ** 10, 7 / 2, 7 % 4, base & $ff0 | 1, base ^ $ffff
    .char -1, -128, 127, -7 / 2, -7 % 2, 7 % -2, ~5, -(2 + 3) * 4, +5
    .sint -32768, 1 - 2 - 3, 2 + 3 * 4, (2 + 3) * 4, 1 + 1 << 2, 1 | 2 == 3, 6 & 3 + 1, -2 ** 2
    .long $123456
    .lint -2
    .dword $12345678, "abcd"
    .dint -3
    .addr base
    .rta base
    .byte 1 < 2, 2 <= 1, 3 == 3, 3 != 3, 4 > 3, 4 >= 5, !0, !7, 2 && 3, 0 || 4, true, false
    .byte 3 <? 4, 3 >? 4, 1 ? 10 : 20, 0 ? 10 : 20, 2 in [1, 2], 5 in range(4)
    .byte abs(-3), sign(9), floor(2.7), ceil(2.1), round(2.5), trunc(2.9), int(3.9), sqrt(81), pow(2, 5), hypot(3, 4)
    .byte 2.9, 1e2, 7.0 / 2 * 2, log10(1000.5), exp(2), deg(pi), len("hello"), len([1, 2, 3]), cbrt(28)
    .byte round(127.5 + 127.5 * sin(range(32) * rad(360.0 / 32)))
    .char trunc(127.0 * cos(range(16) * rad(22.5)))
    .byte range(4), range(2, 10, 3), range(3, 0, -1), range(4) * 2 + 1, [1, 2] + [10, 20], [1, 2] .. [3], [7] x 3
    .byte <(range(4) * 100), >(range(4) * 100), (1, 2, 3)[1], [4, 5, 6][-1], [1, 2, 3, 4][1:3], [1, 2, 3][::-1]
    .byte all([1, 1]), any([0, 0]), sort([3, 1, 2])
    .text format("%d %04x %s %3d,%-3d,%c", 12, 255, "hi", 5, 6, 65), "ab" .. "cd", "xy" x 2, "hello"[1], "hello"[1:3]
    .text x"00 ff10", b"raw", n"end", p"len", s"top"
    lda #'a' + 1
    lda #-1
    lda #<-300
    lda #~$0f
    ldx #len(table)
    ldy #size(table)
    lda table + 2 * 2 - 1,x
    lda (1 + 2) * 3
    lda (1 + 2) * 3,x
    lda #(* - table) & 255
five = #5
    lda five
    cmp five + 1
    cmp 1 + five
    cmp five + 1.5
    lda <five
    lda >five
    lda five == 5
    lda five - five
    .dword int($7fffffffffffff01) & $ffffffff, floor(9007199254740993) & 255, (-1 << 63) >> 62 & 255
table .word 1, 2, 3
