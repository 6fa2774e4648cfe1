; targets: virtual c64 qemu68k
; Each text in a struct's initializer is that instance's own: in a field, in an array field, and after repetition.
%import textio
main {
    struct Menu {
        str title
        str[2] items
    }

    ^^Menu[] menus = [["ab", ["ab", "ab"]]] * 2

    sub start() {
        @(menus[0].title) = 'x'
        @(menus[0].items[0]) = 'y'
        for ubyte i in 0 to 1 {
            txt.print(menus[i].title)
            txt.print(menus[i].items[0])
            txt.print(menus[i].items[1])
            txt.spc()
        }
        txt.print("ab")
    }
}

; expected from: working through the program
