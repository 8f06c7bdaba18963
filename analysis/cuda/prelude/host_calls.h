// What host functions do, by their names. Nothing calls these declarations: each only gives its
// `HostEffect` to the function of the same name, however that one is declared.

#define DOES(effect, name) __attribute__((gpulint_effect(effect))) void name();
#define ALLOCATES(allocator, name) __attribute__((gpulint_allocator(allocator))) void name();
#define RUNTIME(effect, name) DOES(effect, cuda##name) DOES(effect, hip##name)
#define RUNTIME_ALLOCATES(allocator, name) ALLOCATES(allocator, cuda##name) ALLOCATES(allocator, hip##name)
#define QUERY(name) RUNTIME(QueryDevice, name) DOES(QueryDevice, cu##name)
#define COPY(name) RUNTIME(Copy, name) RUNTIME(CopyAsync, name##Async)

namespace __host_calls {
ALLOCATES(Heap, malloc) ALLOCATES(Heap, calloc) ALLOCATES(Heap, realloc) ALLOCATES(Heap, aligned_alloc)
ALLOCATES(AlignedHeap, posix_memalign)
RUNTIME_ALLOCATES(Device, Malloc) RUNTIME_ALLOCATES(Device, MallocPitch) RUNTIME_ALLOCATES(Device, Malloc3D)
RUNTIME_ALLOCATES(Managed, MallocManaged)
RUNTIME_ALLOCATES(Pinned, MallocHost) RUNTIME_ALLOCATES(Pinned, HostAlloc) ALLOCATES(Pinned, hipHostMalloc)
RUNTIME_ALLOCATES(OtherDevice, MallocAsync) RUNTIME_ALLOCATES(OtherDevice, MallocFromPoolAsync)
RUNTIME_ALLOCATES(OtherDevice, MallocArray) RUNTIME_ALLOCATES(OtherDevice, Malloc3DArray)
RUNTIME_ALLOCATES(OtherDevice, MallocMipmappedArray) ALLOCATES(OtherDevice, hipExtMallocWithFlags)
ALLOCATES(Device, cuMemAlloc) ALLOCATES(Device, cuMemAllocPitch) ALLOCATES(Managed, cuMemAllocManaged)
ALLOCATES(Pinned, cuMemAllocHost) ALLOCATES(Pinned, cuMemHostAlloc) ALLOCATES(OtherDevice, cuMemAllocAsync)
RUNTIME(Free, Free) RUNTIME(FreePinned, FreeHost) DOES(FreePinned, hipHostFree) RUNTIME(Register, HostRegister)

COPY(Memcpy) COPY(Memcpy2D) COPY(MemcpyToSymbol) COPY(MemcpyFromSymbol)
RUNTIME(CopyAsync, MemcpyToArrayAsync) RUNTIME(CopyAsync, MemcpyFromArrayAsync)
RUNTIME(CopyAsync, Memcpy2DToArrayAsync) RUNTIME(CopyAsync, Memcpy2DFromArrayAsync)
DOES(CopyAsync, hipMemcpyHtoDAsync) DOES(CopyAsync, hipMemcpyDtoHAsync)

RUNTIME(SynchronizeDevice, DeviceSynchronize) RUNTIME(SynchronizeDevice, ThreadSynchronize)
RUNTIME(SynchronizeStream, StreamSynchronize) RUNTIME(SynchronizeEvent, EventSynchronize)
RUNTIME(FillAsync, MemsetAsync) RUNTIME(FillAsync, Memset2DAsync) RUNTIME(WaitForEvent, StreamWaitEvent)
RUNTIME(RecordEvent, EventRecord) RUNTIME(ReadClock, EventElapsedTime)
RUNTIME(BeginCapture, StreamBeginCapture) RUNTIME(EndCapture, StreamEndCapture)
RUNTIME(FetchError, GetLastError) RUNTIME(FetchError, PeekAtLastError)
RUNTIME(SetKernelAttribute, FuncSetAttribute)
RUNTIME(ShareKernel, GetKernel) RUNTIME(ShareKernel, KernelSetAttributeForDevice)

RUNTIME(SetDevice, SetDevice) RUNTIME(QueryProperties, GetDeviceProperties)
QUERY(GetDevice) QUERY(GetDeviceCount) QUERY(GetDeviceFlags) QUERY(DeviceGet) QUERY(DeviceGetCount)
QUERY(DeviceGetAttribute) QUERY(DeviceGetLimit) QUERY(DeviceGetP2PAttribute) QUERY(DeviceGetStreamPriorityRange)
QUERY(OccupancyMaxActiveBlocksPerMultiprocessor) QUERY(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
QUERY(OccupancyMaxPotentialBlockSize) QUERY(OccupancyMaxPotentialBlockSizeWithFlags)
QUERY(OccupancyMaxPotentialBlockSizeVariableSMem) QUERY(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)
QUERY(OccupancyAvailableDynamicSMemPerBlock) QUERY(OccupancyMaxActiveClusters) QUERY(OccupancyMaxPotentialClusterSize)
}
