#include "commands.h"
#include "support/cli.h"
#include "support/escape.h"
#include "support/target.h"

#include "fits/fits.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const transports[] = {"threads", "nccl", "mpi"};

static geodet_device_info device_at(int32_t device) {
    geodet_device_info info;
    geodet_device_info_init(&info, sizeof info);
    require_ok(geodet_device_describe(device, &info));
    return info;
}

/* Null if the hardware has it. */
static const char *why_no_sharp(void) {
    int32_t capable = 0;
    for (int32_t device = 0; device < gpu_count(); device++)
        capable += device_at(device).multicast;
    if (capable >= 2)
        return NULL;
    return gpu_count() == 0 ? "there is no GPU"
           : capable == 0   ? "no GPU has multicast"
                            : "it needs two GPUs with multicast, and there is one";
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
    printf("\nTransports\n");
    for (size_t i = 0; i < COUNT_OF(transports); i++) {
        const char *text = NULL;
        const bool usable = transport_is_usable(transports[i], &text);
        printf("  %-10s %s: %s\n", transports[i], usable ? "usable" : "unusable", text);
    }
    if (why_no_sharp())
        printf("\nNVLink SHARP: no (%s)\n", why_no_sharp());
    else
        printf("\nNVLink SHARP: yes\n");
    printf("auto picks %s in this program, and %s for a caller's host arrays.\n", best->name,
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
               ", \"compute_major\": %" PRId32 ", \"compute_minor\": %" PRId32
               ", \"multicast\": %s}",
               device, info.memory_bytes, info.compute_major, info.compute_minor,
               info.multicast ? "true" : "false");
    }
    printf("\n  ],\n  \"transports\": [");
    for (size_t i = 0; i < COUNT_OF(transports); i++) {
        const char *text = NULL;
        const bool usable = transport_is_usable(transports[i], &text);
        print_member(i ? ",\n    {" : "\n    {", "name", transports[i]);
        print_member(", ", "version", usable ? text : NULL);
        print_member(", ", "problem", usable ? NULL : text);
        printf(", \"usable\": %s}", usable ? "true" : "false");
    }
    printf("\n  ],\n  \"sharp\": %s", why_no_sharp() ? "false" : "true");
    print_member(",\n  ", "auto", best->name);
    print_member(",\n  ", "auto_for_host_arrays", on_host->name);
    print_member(",\n  ", "requested", requested_backend(NULL));
    printf(",\n  \"fits\": %s\n}\n", fits_supported ? "true" : "false");
}

int info_command(int argc, char **argv) {
    bool json = false;
    const cli_option options[] = {{"json", NULL, "print one JSON object", .flag = &json}};
    const cli_syntax syntax = {"[--json]",
                               "Shows the version, the devices, and the back ends and transports, "
                               "with why any\ncannot run.",
                               options, COUNT_OF(options), 0};
    cli_parse(&syntax, argc, argv);
    const target best = target_find("auto");
    const target on_host = target_for_host();
    (json ? print_json : print_text)(&best, &on_host);
    return EXIT_SUCCESS;
}
