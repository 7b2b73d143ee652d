#include "cli.h"
#include "commands.h"
#include "escape.h"
#include "target.h"

#include "sphere/fits.h"

#include <inttypes.h>
#include <stdlib.h>

static int32_t gpu_count(void) {
    int64_t count = 0;
    for (int64_t i = 0; i < geodet_backend_count(); i++)
        if (backend_at(i).devices > count)
            count = backend_at(i).devices;
    return (int32_t)count;
}

static geodet_device_info device_at(int32_t device) {
    geodet_device_info info;
    geodet_device_info_init(&info, sizeof info);
    require_ok(geodet_device_describe(device, &info));
    return info;
}

static void print_text(const target *best, const target *on_host) {
    printf("geodet %s\n\nBack ends\n", geodet_version());
    for (int64_t i = 0; i < geodet_backend_count(); i++) {
        const geodet_backend_info backend = backend_at(i);
        printf("  %-10s %s: %s\n", backend.name, backend.problem ? "unusable" : "usable",
               backend.problem ? backend.problem : backend.description);
    }
    printf("\nDevices\n");
    for (int32_t device = GEODET_HOST; device < gpu_count(); device++) {
        const geodet_device_info info = device_at(device);
        const double gibibytes = (double)info.memory_bytes * 0x1p-30;
        if (device == GEODET_HOST)
            printf("  %-10s %s, %.1f GiB\n", "host", info.name, gibibytes);
        else
            printf("  cuda:%-5" PRId32 " %s, %.1f GiB, compute capability %" PRId32 ".%" PRId32
                   "\n",
                   device, info.name, gibibytes, info.compute_major, info.compute_minor);
    }
    printf("\nauto picks %s in this program, and %s for a caller's host arrays.\n", best->name,
           on_host->name);
    if (requested_backend(NULL))
        printf("GEODET_BACKEND asks for %s instead.\n", requested_backend(NULL));
    printf("FITS files: %s\n",
           fits_supported ? "supported" : "unsupported (built without CFITSIO)");
}

static void print_member(const char *before, const char *key, const char *text) {
    printf("%s\"%s\": ", before, key);
    put_json_string(stdout, text);
}

static void print_json(const target *best, const target *on_host) {
    print_member("{\n  ", "version", geodet_version());
    printf(",\n  \"backends\": [");
    for (int64_t i = 0; i < geodet_backend_count(); i++) {
        const geodet_backend_info backend = backend_at(i);
        print_member(i ? ",\n    {" : "\n    {", "name", backend.name);
        print_member(", ", "description", backend.description);
        print_member(", ", "problem", backend.problem);
        printf(", \"usable\": %s, \"devices\": %" PRId64 "}", backend.problem ? "false" : "true",
               backend.devices);
    }
    printf("\n  ],\n  \"devices\": [");
    for (int32_t device = GEODET_HOST; device < gpu_count(); device++) {
        const geodet_device_info info = device_at(device);
        print_member(device == GEODET_HOST ? "\n    {" : ",\n    {", "name", info.name);
        printf(", \"device\": %" PRId32 ", \"memory_bytes\": %" PRId64
               ", \"compute_major\": %" PRId32 ", \"compute_minor\": %" PRId32 "}",
               device, info.memory_bytes, info.compute_major, info.compute_minor);
    }
    print_member("\n  ],\n  ", "auto", best->name);
    print_member(",\n  ", "auto_for_host_arrays", on_host->name);
    print_member(",\n  ", "requested", requested_backend(NULL));
    printf(",\n  \"fits\": %s\n}\n", fits_supported ? "true" : "false");
}

int info_command(int argc, char **argv) {
    bool json = false;
    const cli_option options[] = {{"json", NULL, "print one JSON object", .flag = &json}};
    const cli_syntax syntax = {
        "[--json]", "Shows the version, the back ends and why any cannot run, and the devices.",
        options, COUNT_OF(options), 0};
    cli_parse(&syntax, argc, argv);
    const target best = target_find("auto");
    const target on_host = target_for_host();
    (json ? print_json : print_text)(&best, &on_host);
    return EXIT_SUCCESS;
}
