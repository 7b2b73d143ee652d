# Turns abidw's description of the probe into one line for each fact that 1.x must keep.
function attribute(key) {
    if (!match($0, " " key "='[^']*'"))
        return ""
    return substr($0, RSTART + length(key) + 3, RLENGTH - length(key) - 4)
}

function spell(id,    text, count, parts, i) {
    if (id in name)
        return name[id]
    if (!(id in parameters))
        return spell(target[id]) suffix[id]
    count = split(parameters[id], parts, " ")
    for (i = 1; i <= count; i++)
        text = text (i > 1 ? ", " : "") spell(parts[i])
    return spell(target[id]) " (" text ")"
}

function state(text, type) {
    facts[++fact_count] = text
    types[fact_count] = type
}

attribute("id") != "" && !/<subrange/ {
    id = attribute("id")
    target[id] = attribute("type-id")
    if (attribute("name") != "")
        name[id] = attribute("name")
}
/<pointer-type-def/ { suffix[id] = " *" }
/<qualified-type-def/ { suffix[id] = " const" }
/<subrange/ { suffix[id] = suffix[id] "[" attribute("length") "]" }
/<function-type/ { parameters[id] = "" }
/<parameter/ { parameters[id] = parameters[id] " " attribute("type-id") }
/<return/ { target[id] = attribute("type-id") }
/<typedef-decl name='geodet_/ { state("typedef " name[id] ":", target[id]) }
/<enumerator/ { state("enumerator " attribute("name") " = " attribute("value")) }
/<class-decl/ { bytes = attribute("size-in-bits") / 8; fields = sized = 0 }
/<data-member/ { offset = attribute("layout-offset-in-bits") / 8 }
/<var-decl/ && !/elf-symbol-id/ {
    if (fields++ == 0)
        sized = attribute("name") == "size"
    state("field " name[id] "." attribute("name") " at " offset ":", attribute("type-id"))
}
# Only a struct that starts with its size may grow.
/<\/class-decl/ && !sized { state("struct " name[id] ": " fields " fields in " bytes " bytes") }
/<var-decl/ && /elf-symbol-id/ {
    function_name = attribute("name")
    sub(/_type$/, "", function_name)
    state("function " function_name ":", attribute("type-id"))
}

END {
    for (i = 1; i <= fact_count; i++) {
        spelled = types[i] == "" ? "" : " " spell(types[i])
        if (facts[i] ~ /^function/)
            sub(/ \*$/, "", spelled)
        print facts[i] spelled
    }
}
