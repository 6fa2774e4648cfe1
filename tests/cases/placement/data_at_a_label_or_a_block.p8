; targets: virtual c64 nes
; A label or a block's name is the address of the data after it. Variables after the end of data are ordinary ones.
%import fmt
main {
    sub start() {
        fmt.line(@(&settings.first + 1))
        fmt.line(@(&table + 1))
        level.work[1] = 5
        level.count++
        fmt.line(level.work[1] + level.count + (&level.end - &level.begin))
    }
}
settings {
first:
    ubyte lives = 3
    ubyte speed = 4
}
table {
    ubyte[] cells = [11, 22, 33]
}
level {
begin:
    %asmbinary "data_at_a_label_or_a_block.out", 0, 2
end:
    ubyte[4] work
    ubyte count = 1
}

; expected from: working through the program
