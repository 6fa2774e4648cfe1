; Rules that touch no hardware, so that they can be tested on any target.
scores {
    ; The largest of the values, whatever their type.
    sub best(T[] values) -> T generic(T) {
        T largest = values[0]
        for value in values {
            if value > largest
                largest = value
        }
        return largest
    }
}
