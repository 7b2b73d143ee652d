/* The part of CUDA's driver interface that the back end uses. */
#ifndef GEODET_STANDIN_CUDA_H
#define GEODET_STANDIN_CUDA_H

#include <stdint.h>

typedef struct standin_context *CUcontext;
typedef int CUdevice;
typedef uintptr_t CUdeviceptr;
typedef enum { CUDA_SUCCESS, CUDA_ERROR_INVALID_CONTEXT } CUresult;
typedef enum {
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
    CU_POINTER_ATTRIBUTE_IS_MANAGED,
    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
} CUpointer_attribute;
typedef enum { CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED } CUdevice_attribute;
enum { CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_DEVICE };

CUresult cuCtxGetCurrent(CUcontext *context);
CUresult cuCtxSetCurrent(CUcontext context);
CUresult cuCtxGetDevice(CUdevice *device);
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device);
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *keys, void **values,
                                CUdeviceptr pointer);

#endif
