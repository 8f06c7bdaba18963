// PyTorch's tensors, as the host sees them.
//
// A size is read from memory that nothing wrote, so it is unknown, but the same unknown each time. A check of
// `x.size(0)` or `x.is_contiguous()` therefore holds for later calls. A tensor is known by its data pointer.

#define NAMED __attribute__((gpulint_named))

namespace c10 {

enum class DeviceType { CPU, CUDA };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
struct Device { int __index; template <class... A> Device(const A&...); };
struct TensorOptions { int __bits; };

// Axis `a` is at `8 + a`, so those that count from the end come first.
struct __shape { int64_t dim, numel, sizes[16]; };
struct __layout { int64_t strides[16]; bool is_contiguous; };
template <class T> T* __fresh();

struct IntArrayRef {
    __shape* __of;
    IntArrayRef(__shape* shape) : __of(shape) {}
    template <class T> IntArrayRef(const std::vector<T>&) : __of(__fresh<__shape>()) {}
    IntArrayRef(std::initializer_list<int64_t> sizes) : __of(__fresh<__shape>()) {
        const int64_t dim = sizes.size();
        __of->dim = dim;
        __set(sizes, 0), __set(sizes, 1), __set(sizes, 2), __set(sizes, 3), __set(sizes, 4);
    }
    void __set(const std::initializer_list<int64_t>& sizes, size_t axis) const {
        if (axis < sizes.size()) __of->sizes[8 + axis] = __of->sizes[8 + axis - sizes.size()] = sizes.begin()[axis];
    }
    NAMED int64_t operator[](int64_t axis) const { return __of->sizes[8 + axis]; }
    NAMED int64_t at(int64_t axis) const { return __of->sizes[8 + axis]; }
    NAMED int64_t back() const { return __of->sizes[7]; }
    NAMED int64_t size() const { return __of->dim; }
};

__attribute__((gpulint_effect(MakeTensor))) void* __make_tensor();
__attribute__((gpulint_effect(ReadStrides))) void __read_strides(const void* data);
__attribute__((gpulint_effect(FetchTensor))) void cpu(const void* source);
template <class T> __attribute__((gpulint_effect(FetchTensor))) T item(const void* source);
struct __scalar { double __value; };

// A method that is not declared makes all of its tensor unknown.
#define ASKS(Result, name) template <class... A> Result name(const A&...) const;
#define DERIVES(name) \
    template <class... A> Tensor name(const A&...) const { return __derived(); } \
    template <class... A> Tensor name(std::initializer_list<int64_t>, const A&...) const { return __derived(); }
#define CHANGES(name) template <class... A> Tensor& name(const A&...) const { return (Tensor&)*this; }
#define DATA(name) \
    void* name() const { return __data; } \
    template <class T> T* name() const { return (T*)__data; }
struct Tensor {
    void* __data;
    // The data of the tensor that it is a view of or was computed from, which is on the same device.
    void* __source;
    __shape* __sizes;
    __layout* __strides;

    Tensor() : Tensor(__fresh<__shape>()) {}
    explicit Tensor(__shape* shape) : __data(__make_tensor()), __source(__data), __sizes(shape), __strides(__fresh<__layout>()) {}
    Tensor __dense() const { __strides->is_contiguous = true; return *this; }
    Tensor __derived() const { Tensor result; result.__source = __source; return result; }
    Tensor __alike() const { Tensor result(__sizes); result.__source = __source; return result; }

    DATA(data_ptr) DATA(mutable_data_ptr)
    const void* const_data_ptr() const { return __data; }
    template <class T> const T* const_data_ptr() const { return (const T*)__data; }
    template <class T> T* data() const { return (T*)__data; }

    NAMED int64_t dim() const { return __sizes->dim; }
    NAMED int64_t ndimension() const { return __sizes->dim; }
    NAMED int64_t numel() const { return __sizes->numel; }
    NAMED int64_t size(int64_t axis) const { return __sizes->sizes[8 + axis]; }
    IntArrayRef sizes() const { return IntArrayRef(__sizes); }

    bool is_contiguous() const { __read_strides(__data); return __strides->is_contiguous; }
    // In another memory format.
    template <class Format> bool is_contiguous(const Format&) const { __read_strides(__data); return __gpulint_unknown<bool>(); }
    bool is_non_overlapping_and_dense() const { return is_contiguous(0); }
    Tensor contiguous() const { return __alike().__dense(); }
    template <class Format> Tensor contiguous(const Format&) const { return __alike(); }
    IntArrayRef strides() const { __read_strides(__data); return IntArrayRef(__fresh<__shape>()); }
    int64_t stride(int64_t axis) const { return __stride(axis, axis < 0 ? axis : axis - __sizes->dim); }
    // Of a contiguous tensor, the last three axes have known strides.
    int64_t __stride(int64_t axis, int64_t from_end) const {
        const bool is_dense = is_contiguous();
        const int64_t next = size(axis + 1), plane = next * size(axis + 2), other = __strides->strides[8 + axis];
        return is_dense & (from_end == -1) ? 1 : is_dense & (from_end == -2) ? next : is_dense & (from_end == -3) ? plane : other;
    }

    template <class T, size_t Rank, template <class> class = DefaultPtrTraits> PackedTensorAccessor32<T, Rank> packed_accessor32() const { return __packed<T, Rank, int32_t>(); }
    template <class T, size_t Rank, template <class> class = DefaultPtrTraits> PackedTensorAccessor64<T, Rank> packed_accessor64() const { return __packed<T, Rank, int64_t>(); }
    template <class T, size_t Rank, template <class> class = DefaultPtrTraits, class Index = int64_t>
    __packed_accessor<T, Rank, Index> packed_accessor() const { return __packed<T, Rank, Index>(); }
    template <class T, size_t Rank, template <class> class = DefaultPtrTraits, class Index = int64_t>
    __packed_accessor<T, Rank, Index> generic_packed_accessor() const { return __packed<T, Rank, Index>(); }
    // Only the last axis of a tensor is taken to have a stride of 1.
    template <class T, size_t Rank, class Index> __packed_accessor<T, Rank, Index> __packed() const {
        __packed_accessor<T, Rank, Index> accessor;
        accessor.__data = data_ptr<T>();
        for (int64_t axis = 0; axis < (int64_t)Rank; ++axis) {
            const int64_t from_end = axis - (int64_t)Rank, stride = __stride(axis, from_end);
            accessor.sizes_[axis] = size(axis);
            accessor.strides_[axis] = from_end < -1 ? __gpulint_binary(Max, stride, (int64_t)2) : stride;
        }
        return accessor;
    }

    Tensor cpu() const { c10::cpu(__source); return Tensor(__sizes); }
    __scalar item() const { return {c10::item<double>(__source)}; }
    template <class T> T item() const { return c10::item<T>(__source); }
    Tensor to(DeviceType device) const { return device == kCPU ? cpu() : Tensor(__sizes); }
    Tensor to(ScalarType) const { return __alike(); }
    template <class... A> Tensor to(const A&...) const { return Tensor(__sizes); }
    template <class... A> Tensor clone(const A&...) const { return __alike(); }
    Tensor detach() const { return *this; }
    template <class Index> Tensor operator[](const Index&) const { return __derived(); }

    ASKS(ScalarType, scalar_type) ASKS(Device, device) ASKS(TensorOptions, options) ASKS(int64_t, get_device)
    ASKS(bool, is_cuda) ASKS(bool, is_cpu) ASKS(bool, defined) ASKS(bool, requires_grad) ASKS(bool, is_floating_point)
    ASKS(bool, is_sparse) ASKS(bool, is_pinned) ASKS(bool, is_same_size) ASKS(int64_t, element_size) ASKS(int64_t, itemsize)
    ASKS(int64_t, nbytes) ASKS(int64_t, storage_offset)
    DERIVES(view) DERIVES(view_as) DERIVES(reshape) DERIVES(flatten) DERIVES(squeeze) DERIVES(unsqueeze) DERIVES(expand)
    DERIVES(transpose) DERIVES(permute) DERIVES(t) DERIVES(slice) DERIVES(narrow) DERIVES(select) DERIVES(index)
    DERIVES(sum) DERIVES(mean) DERIVES(norm) DERIVES(abs) DERIVES(any) DERIVES(all) DERIVES(cumsum)
    Tensor max() const { return __derived(); }
    Tensor min() const { return __derived(); }
    template <class... A> Tensor new_empty(IntArrayRef sizes, const A&...) const { return Tensor(sizes.__of).__dense(); }
    template <class... A> Tensor new_zeros(IntArrayRef sizes, const A&...) const { return Tensor(sizes.__of).__dense(); }
    CHANGES(zero_) CHANGES(fill_) CHANGES(copy_) CHANGES(add_) CHANGES(mul_) CHANGES(div_)
    ASKS(__tensor_type, dtype) ASKS(__tensor_type, type)
};
// What `dtype()` and `type()` give.
struct __tensor_type { ScalarType __tag; operator ScalarType() const { return __tag; } };

#define MAKES(name) \
    template <class... A> Tensor name(IntArrayRef sizes, const A&...) { return Tensor(sizes.__of).__dense(); } \
    template <class... A> Tensor name##_like(const Tensor& other, const A&...) { \
        Tensor result(other.__sizes); \
        result.__strides = other.__strides; \
        return result; \
    }
MAKES(empty) MAKES(zeros) MAKES(ones) MAKES(full) MAKES(rand) MAKES(randn)
// In another memory format.
template <class Format> Tensor empty(IntArrayRef sizes, const TensorOptions&, const Format&) { return Tensor(sizes.__of); }

}
