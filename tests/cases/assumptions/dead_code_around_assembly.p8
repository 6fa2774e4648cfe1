; targets: c64 qemu68k
; Assembly stays where nothing leads to it, with the code around it, which uses values from code that does not stay.
%import textio
%zeropage basicsafe
main {
    struct Node {
        ubyte level
    }
    ^^Node head = [5]
    ubyte @shared count = 3
    ubyte @shared total = 7
    const bool NEVER = false

    sub add(ubyte first, ubyte second) { total += first + second }
    sub after_a_check() {
        if head.level < 0 {
            add(count, head.level)
            %asm {{
                nop
            }}
        }
    }
    sub after_a_choice() {
        if NEVER {
            add(count + 1, if total == 1 then 2 else count)
            %asm {{
                nop
            }}
        }
    }
    sub in_loops() {
        if count < 0 {
            repeat count + total {
                %asm {{
                    nop
                }}
                for ubyte step in count to total + 1 {
                    %asm {{
                        nop
                    }}
                    total += step
                }
            }
        }
    }
    sub start() {
        after_a_check()
        after_a_choice()
        in_loops()
        txt.print_ub(total)
        txt.nl()
    }
}

; expected from: working through the program
