# Reads the preprocessed public headers. Writes the wrappers and tables of intercept.h to wrappers.c,
# and the linker's options that divert the calls to diversions.txt.
function emit(text) { print text > "wrappers.c" }

function split_declaration(text) {
    match(text, /[a-z0-9_]+$/)
    name = substr(text, RSTART)
    type = substr(text, 1, RSTART - 1)
    gsub(/^ | $/, "", type)
}

function wrap(result, called, list,    count, each, i, described, passed, call) {
    count = split(list, each, ",")
    for (i = 1; i <= count; i++) {
        split_declaration(each[i])
        described = described sprintf("{\"%s\", \"%s\", &%s}, ", type, name, name)
        passed = passed (i > 1 ? ", " : "") name
    }
    call = "real_" called "(" passed ")"
    emit("__typeof__(" called ") real_" called " __asm__(\"__real_" called "\");")
    emit("__typeof__(" called ") wrap_" called " __asm__(\"__wrap_" called "\");")
    emit(result " wrap_" called "(" list ") {")
    emit("    library_call made = {\"" called "\", " functions++ ", " count ", (call_argument[]){" described "}};")
    emit("    functions_reached[made.function] = true;")
    emit("    before_call(&made);")
    emit(result == "void" ? "    " call ";\n    (void)after_call(&made, GEODET_OK);\n}" \
                          : "    return after_call(&made, " call ");\n}")
    table = table sprintf("    {\"%s\", %d},\n", called, list ~ /geodet_call /)
    print "--wrap=" called > "diversions.txt"
}

BEGIN { RS = ";"; emit("#include \"intercept.h\"") }
{ gsub(/[ \t\n]+/, " "); sub(/^ /, "") }
/^typedef struct geodet_[a-z_]+ [{]/ { owner = $3; sub(/^[^{]*[{] /, "") }
/^[}]/ { owner = "" }
owner && !/[[(]/ {
    split_declaration($0)
    fields = fields sprintf("    {\"const %s *\", sizeof(%s), \"%s\", \"%s\", offsetof(%s, %s)},\n",
                            owner, owner, type, name, owner, name)
}
sub(/^__attribute__[^ ]* /, "") && !/_init[(]|_stream_|nccl|mpi/ &&
    /geodet_call |_create|_destroy|_array_free|_workspace_bytes|_share_describe/ {
    split($0, parts, /[()]/)
    split_declaration(parts[1])
    wrap(type, name, parts[2])
}
END {
    emit("const library_function library_functions[] = {\n" table "    {0}};")
    emit("_Static_assert(" functions " <= MOST_FUNCTIONS, \"too many functions\");")
    emit("const struct_field struct_fields[] = {\n" fields "    {0}};")
}
