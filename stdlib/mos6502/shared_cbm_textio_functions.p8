; The part of `txt` that needs only PETSCII and the KERNAL's console. A custom machine's textio imports it by this name.
%option no_symbol_prefixing, ignore_unused
%import prog8_print
%import prog8_petscii

txt {
    %option merge

    ; Clears the screen and puts the cursor at the top left.
    sub clear_screen() {
        chrout(147)
    }

    ; The same as clear_screen.
    sub cls() {
        chrout(147)
    }

    ; Puts the cursor at the top left.
    sub home() {
        chrout(19)
    }

    ; Starts reverse video.
    sub rvs_on() {
        chrout(18)
    }

    ; Ends reverse video.
    sub rvs_off() {
        chrout(146)
    }

    ; Reads a line of at most 80 characters into `buffer`, ends it with 0 and returns its length.
    asmsub input_chars(^^ubyte buffer @AY) clobbers(A) -> ubyte @Y {
        ubyte count = 0
        repeat {
            ubyte character = cbm.CHRIN()
            if character == 13
                break
            if count < 80 {
                buffer[count] = character
                count++
            }
        }
        buffer[count] = 0
        return count
    }
}
