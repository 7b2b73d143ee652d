"""PyTorch modules. They hold no tensors and bind no device: each call runs where its input is."""

from geodet.torch._sphere_modules import Adjoint, Analysis, Spectrum, Synthesis

__all__ = ["Adjoint", "Analysis", "Spectrum", "Synthesis"]
