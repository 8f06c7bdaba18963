// std::span and std::mdspan, which libcu++ has too.

namespace std {

constexpr size_t dynamic_extent = ~size_t(0);

template <class T, size_t Extent = dynamic_extent> struct span {
    typedef T element_type;
    T* __data;
    size_t __size;
    constexpr span() : __data(nullptr), __size(0) {}
    constexpr span(T* first, size_t count) : __data(first), __size(count) {}
    template <size_t Length> constexpr span(T (&elements)[Length]) : __data(elements), __size(Length) {}
    template <class Range, class = decltype(declval<Range&>().data())>
    constexpr span(Range&& range) : __data(range.data()), __size(range.size()) {}
    constexpr T* data() const { return __data; }
    constexpr size_t size() const { return Extent == dynamic_extent ? __size : Extent; }
    constexpr size_t size_bytes() const { return size() * sizeof(T); }
    constexpr bool empty() const { return size() == 0; }
    constexpr T& operator[](size_t at) const { return __data[at]; }
    constexpr T& front() const { return *__data; }
    constexpr T& back() const { return __data[size() - 1]; }
    constexpr T* begin() const { return __data; }
    constexpr T* end() const { return __data + size(); }
    constexpr span<T> first(size_t count) const { return span<T>(__data, count); }
    constexpr span<T> last(size_t count) const { return span<T>(end() - count, count); }
    constexpr span<T> subspan(size_t start) const { return span<T>(__data + start, size() - start); }
    constexpr span<T> subspan(size_t start, size_t count) const { return span<T>(__data + start, count); }
};

// Each axis is a link of a chain, so that a static length takes no room and folds.
template <class Index, size_t... Lengths> struct extents {
    static constexpr size_t rank() { return 0; }
    static constexpr size_t rank_dynamic() { return 0; }
    constexpr Index extent(size_t) const { return 1; }
    constexpr Index __product() const { return 1; }
    constexpr Index __right(Index sum) const { return sum; }
    constexpr Index __left() const { return 0; }
};
template <class Index, size_t Length> struct __axis {
    constexpr __axis(Index = 0) {}
    constexpr Index __length() const { return Length; }
};
template <class Index> struct __axis<Index, dynamic_extent> {
    Index length;
    constexpr __axis(Index given = 0) : length(given) {}
    constexpr Index __length() const { return length; }
};
template <class Index, size_t First, size_t... Others> struct extents<Index, First, Others...> : __axis<Index, First> {
    typedef Index index_type;
    [[no_unique_address]] extents<Index, Others...> rest;
    constexpr extents() {}
    template <class... A> requires (First == dynamic_extent || sizeof...(A) == sizeof...(Others))
    constexpr extents(Index first, A... others) : __axis<Index, First>(first), rest(others...) {}
    template <class... A> requires (First != dynamic_extent && sizeof...(A) < sizeof...(Others))
    constexpr extents(Index first, A... others) : rest(first, others...) {}
    static constexpr size_t rank() { return 1 + sizeof...(Others); }
    static constexpr size_t rank_dynamic() { return ((First == dynamic_extent) + ... + (Others == dynamic_extent)); }
    constexpr Index extent(size_t axis) const { return axis == 0 ? this->__length() : rest.extent(axis - 1); }
    constexpr Index __product() const { return this->__length() * rest.__product(); }
    template <class... A> constexpr Index __right(Index sum, Index at, A... others) const { return rest.__right(sum * this->__length() + at, others...); }
    template <class... A> constexpr Index __left(Index at, A... others) const { return at + this->__length() * rest.__left(others...); }
};
template <class Index, size_t Rank, size_t... Lengths> struct __dynamic_extents : __dynamic_extents<Index, Rank - 1, dynamic_extent, Lengths...> {};
template <class Index, size_t... Lengths> struct __dynamic_extents<Index, 0, Lengths...> { typedef extents<Index, Lengths...> type; };
template <class Index, size_t Rank> using dextents = typename __dynamic_extents<Index, Rank>::type;
template <size_t Rank, class Index = size_t> using dims = dextents<Index, Rank>;

#define DENSE_LAYOUT(name, offset) struct name { \
        template <class Extents> struct mapping { \
            Extents __extents; \
            constexpr mapping(const Extents& lengths = Extents()) : __extents(lengths) {} \
            template <class... A> constexpr auto operator()(A... at) const { return __extents.offset; } \
        }; \
    };
DENSE_LAYOUT(layout_right, __right(0, at...))
DENSE_LAYOUT(layout_left, __left(at...))
struct layout_stride {
    template <class Extents> struct mapping {
        Extents __extents;
        array<typename Extents::index_type, Extents::rank()> strides;
        template <class Strides> constexpr mapping(const Extents& lengths, const Strides& steps) : __extents(lengths) {
            for (size_t axis = 0; axis < Extents::rank(); ++axis) strides[axis] = steps[axis];
        }
        template <size_t Axis = 0, class... A> constexpr auto operator()(typename Extents::index_type at, A... others) const {
            if constexpr (sizeof...(A) == 0) return at * strides[Axis];
            else return at * strides[Axis] + operator()<Axis + 1>(others...);
        }
    };
};

template <class T, class Extents, class Layout = layout_right> struct mdspan {
    typedef T element_type;
    typedef Extents extents_type;
    typedef typename Extents::index_type index_type;
    typedef typename Layout::template mapping<Extents> mapping_type;
    T* __data;
    mapping_type __mapping;
    template <integral... A> constexpr mdspan(T* data, A... lengths) : __data(data), __mapping(Extents(lengths...)) {}
    constexpr mdspan(T* data, const Extents& lengths) : __data(data), __mapping(lengths) {}
    constexpr mdspan(T* data, const mapping_type& mapping) : __data(data), __mapping(mapping) {}
    template <class U> constexpr mdspan(const mdspan<U, Extents, Layout>& other) : __data(other.__data), __mapping(other.__mapping) {}
    template <class... A> constexpr T& operator()(A... at) const { return __data[__mapping(at...)]; }
    constexpr T& operator[](index_type at) const { return __data[__mapping(at)]; }
    static constexpr size_t rank() { return Extents::rank(); }
    constexpr index_type extent(size_t axis) const { return __mapping.__extents.extent(axis); }
    constexpr const Extents& extents() const { return __mapping.__extents; }
    constexpr size_t size() const { return __mapping.__extents.__product(); }
    constexpr T* data_handle() const { return __data; }
    constexpr const mapping_type& mapping() const { return __mapping; }
};
template <class T, integral... A> mdspan(T*, A...) -> mdspan<T, dextents<size_t, sizeof...(A)>>;
template <class T, class Index, size_t... Lengths> mdspan(T*, const extents<Index, Lengths...>&) -> mdspan<T, extents<Index, Lengths...>>;

}
