; What depends on a value's kind: the length of a bit string, reals in bit operators, and how a value is shown.
wide = $0012
    .text $1234, wide, $012, %0000000000000001, <$1234, <>$123456, ~wide, -wide, wide + 0, wide | 1
    .text wide & $0f, wide & $000f, wide ^ $01, $1234 & ~$ff00, wide | ~$01, ~wide & ~$01, $12 << 1, wide >> 4, $1234 >> 16
    .text "ab" | $80, "abc" ^ $20, x"1234" << 4, ~"ab", $12 .. $34, %1 .. %0101, $12 x 3
    .text $1234[4:12], $81[7], $81[-1], $1234[::-1], len($1234), len(wide), len(%101), all($ff), any($00)
    .text byte(200), word($1234), long(5), dword(7), word([1, 2]), byte(1) .. byte(2), bytes(300), bytes("ab", 4)
    .text bits(300), bits(5, 16), bits("a"), len(bits(5))
    .null $1234
    .ptext wide, "a"
    .fill 5, $1234
    .fill 4, [wide, 1]
    .align 8, $0102
here .text here, here & $00ff, here >> 8, <*, <*
    .rta *, *

    .char 0 ^^ 3, 3 ^^ 0, 3 ^^ 4, 0 ^^ 0, [0, 1] ^^ 2
    .char 1 <? 2 == 2, 1 <? 4 | 2, 3 <? 1 && 5, 0 && 1 >? 4, 1 === 1, 1 === 1.0, $01 === 1, 1.0 in [1], $41 in ["a"]
    .char 1.5 << 1, (5.5 >> 1) * 4, (1.5 | 0.25) * 4, (1.75 & 0.5) * 4, 1.5 <=> 1.2, "ab" <=> "ba", 1E2
    .char floor(7) / 2 * 2, round(7) / 2 * 2, !x"00", bool(""), bool(3)
    .text sort(["ba", "ab"]), str(1.0), str(1 / 3.0), str($12), str(%101), str(1 == 1), str([1, 2]), repr("a"), str(x"12")
    .text format("%.2s %+s %05s %s %r %d %.3d", "abc", "a", "a", $12, "a", -1.9, 5)
    .switch 1.0
    .case 1
    nop
    .endswitch

    .text "{clr}a{cr}£π←↑"
    lda #"{white}"
    .enc "screen"
    .text "{space}{pound}{cbm-a}{shift-a}{pi}"
    .enc "none"

    .binary "kinds_of_values.asm", -6
    .binary "kinds_of_values.asm", -6, 2
    .text binary("kinds_of_values.asm", -100000, 3)

    .seed 5
    .autsiz
    .mansiz
    gne +
+   gcc next
other
next gcs next
    rts
