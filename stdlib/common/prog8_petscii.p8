; Conversions between ISO text, PETSCII and screen codes.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    ; The screen code of a PETSCII character; control characters give reversed ones.
    asmsub petscii2scr(ubyte petscii_char @A) -> ubyte @A {
        ubyte[8] flip = [$80, $00, $40, $20, $40, $c0, $80, $80]
        return petscii_char ^ flip[petscii_char >> 5]
    }

    ; Turns a PETSCII string into screen codes, in place.
    asmsub petscii2scr_str(str petscii_string @AY) {
        ubyte index = 0
        do {
            ubyte character = petscii_string[index]
            if character == 0
                break
            petscii_string[index] = petscii2scr(character)
            index++
        } until index == 0
    }

    ; The PETSCII character, in the set with small letters, for one of ISO 8859-15. Letters lose their accents, control
    ; codes become spaces, and what has no likeness becomes `?`.
    sub iso2petscii(ubyte iso_char) -> ubyte {
        str signs = petscii:"[?]^\xe4'"
        ubyte[5] braces = [$f3, $7d, $eb, $3f, $3f]
        str upper_half = petscii:"! £EY???C?(??R\xe3??23??\xff??1?>??Y?" +
            petscii:"AAAAAAACEEEEIIIIDNOOOOOxOUUUUY?s" + petscii:"aaaaaaaceeeeiiiionooooo?ouuuuy?y"
        if iso_char & $7f <= $20
            return $20
        if iso_char <= $40
            return iso_char
        if iso_char <= $5a
            return iso_char | $80
        if iso_char <= $60
            return signs[iso_char - $5b]
        if iso_char <= $7a
            return iso_char & $5f
        if iso_char <= $7f
            return braces[iso_char - $7b]
        return upper_half[iso_char - $a1]
    }

    ; Turns an ISO string into PETSCII, in place.
    asmsub iso2petscii_str(str iso_string @AY) {
        ubyte index = 0
        do {
            ubyte character = iso_string[index]
            if character == 0
                break
            iso_string[index] = iso2petscii(character)
            index++
        } until index == 0
    }
}
