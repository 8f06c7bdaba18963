// Textures and surfaces: their values and their traffic are not modelled.

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
typedef unsigned long long CUtexObject;
typedef unsigned long long hipTextureObject_t;
typedef unsigned long long hipSurfaceObject_t;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D };
template <class T, int Dimensions = 1, cudaTextureReadMode Mode = cudaReadModeElementType> struct texture {};

#define READ(name) \
    template <class T, class... A> T name(cudaTextureObject_t, A... at) { __gpulint_stub(#name); return __fetch<T>(at...); } \
    template <class T, class... A> void name(T* to, cudaTextureObject_t, A... at) { __gpulint_stub(#name); *to = __fetch<T>(at...); }
#define TEXTURE(name) READ(name) \
    template <class T, int N, cudaTextureReadMode Mode, class... A> T name(texture<T, N, Mode>, A... at) { return name<T>(0ull, at...); }
#define SURFACE(name) READ(name##read) \
    template <class T, class... A> void name##write(T value, cudaSurfaceObject_t, A... at) { __gpulint_stub(#name "write"); __fetch<int>(value, at...); }
TEXTURE(tex1Dfetch) TEXTURE(tex1D) TEXTURE(tex2D) TEXTURE(tex3D)
READ(tex1DLod) READ(tex2DLod) READ(tex3DLod) READ(tex2DGrad) READ(tex2Dgather)
READ(tex1DLayered) READ(tex2DLayered) READ(texCubemap) READ(texCubemapLayered)
SURFACE(surf1D) SURFACE(surf2D) SURFACE(surf3D) SURFACE(surf2DLayered)
