//! Host functions that the program calls and does not define.

use crate::{Intrinsic, Name};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct External {
    /// Qualified; empty for a call through an unknown pointer.
    pub name: Name,
    pub library: Library,
    pub effect: HostEffect,
    /// It may write through its pointer arguments, except those whose bit is set here.
    pub read_only: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Library {
    /// Another file of the project may define it.
    #[default]
    Other,
    /// C++'s own.
    Standard,
    Cuda,
    Hip,
}

impl Library {
    /// Whether it is a GPU's runtime, whose functions return an error code.
    pub fn is_runtime(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip)
    }
}

/// What a call does, as far as the host rules ask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum HostEffect {
    #[default]
    Other,
    Math(Intrinsic),
    Allocate(Allocator),
    Free,
    FreePinned,
    /// Pins the memory that its first argument points to.
    Register,
    /// A copy for which the host waits. Its last argument is the direction.
    Copy,
    /// Its last argument is the stream.
    CopyAsync,
    /// Sets a range of memory. Its last argument is the stream.
    FillAsync,
    /// A library's call that launches kernels. Its last argument is the stream.
    Enqueue,
    /// Any other work on a range of memory whose size it is given.
    TouchMemory,
    SynchronizeDevice,
    SynchronizeStream,
    SynchronizeEvent,
    /// Takes an event and a stream.
    RecordEvent,
    /// Takes a stream and an event.
    WaitForEvent,
    BeginCapture,
    EndCapture,
    SetDevice,
    /// Writes a fact about a GPU through its first argument.
    QueryDevice,
    /// Writes all of them, which is slow.
    QueryProperties,
    /// Takes a kernel, an attribute and a value.
    SetKernelAttribute,
    /// Takes a kernel, whose attributes may then be set in ways that are not followed.
    ShareKernel,
    /// Takes the type, rank, address, sizes, strides, box, steps, interleave and swizzle of a tensor map.
    EncodeTensorMap,
    /// Fetches the last error.
    FetchError,
    ReadClock,
    /// No call of the program's: a function starts with a PyTorch tensor for a parameter. Takes the
    /// tensor's fields, of which the first is its data and the second the data that it was computed from.
    GivenTensor,
    /// Gives the data of a new tensor.
    MakeTensor,
    /// Looks at the strides of the tensor whose data it is given.
    ReadStrides,
    /// Copies a tensor to the host, which waits for it. Takes the data that it was computed from.
    FetchTensor,
}

impl HostEffect {
    /// Whether an argument is the size of some memory.
    pub fn takes_size(self) -> bool {
        matches!(
            self,
            Self::Allocate(_) | Self::Copy | Self::CopyAsync | Self::FillAsync | Self::TouchMemory
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Allocator {
    Device,
    Managed,
    Pinned,
    /// Device memory from a pool, in stream order, or an array.
    OtherDevice,
    /// `malloc` and its like.
    Heap,
    /// `posix_memalign`.
    AlignedHeap,
    New,
    /// The elements of a `std::vector`.
    Vector,
}

impl Allocator {
    /// Whether the pointer is the result. Otherwise it is written through the first argument.
    pub fn is_returned(self) -> bool {
        matches!(self, Self::Heap | Self::New | Self::Vector)
    }

    /// Whether it gives ordinary host memory. The others align theirs to 256 bytes.
    pub fn is_pageable(self) -> bool {
        self.is_returned() || self == Self::AlignedHeap
    }
}
