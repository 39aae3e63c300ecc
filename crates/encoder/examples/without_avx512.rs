//! Preloaded into a program on x86-64 Linux, hides AVX-512 and VNNI from it, so that
//! `tools/benchmark_encoder.py` can hold both engines to AVX2.
//!
//! The kernel is asked to make `cpuid` fault, and the handler answers in its place.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]
#![allow(unsafe_code)]

use std::arch::x86_64::__cpuid_count;

use libc::{REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RIP, c_int, c_void};

const ARCH_SET_CPUID: c_int = 0x1012;
const CPUID: [u8; 2] = [0x0f, 0xa2];

fn allow_cpuid(is_allowed: bool) -> bool {
    // SAFETY: the call takes two numbers, and touches no memory.
    unsafe { libc::syscall(libc::SYS_arch_prctl, ARCH_SET_CPUID, i64::from(is_allowed)) == 0 }
}

extern "C" fn answer(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes the thread's context, whose next instruction could be fetched.
    let registers = unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs };
    // SAFETY: as above.
    if unsafe { *(registers[REG_RIP as usize] as *const [u8; 2]) } != CPUID {
        std::process::abort();
    }
    let (leaf, part) = (registers[REG_RAX as usize] as u32, registers[REG_RCX as usize] as u32);
    allow_cpuid(true);
    let mut found = __cpuid_count(leaf, part);
    allow_cpuid(false);
    match (leaf, part) {
        (7, 0) => {
            found.ebx &= !0xdc23_0000;
            found.ecx &= !0x0000_5842;
            found.edx &= !0x03c0_010c;
        }
        (7, 1) => (found.eax, found.edx) = (0, 0),
        _ => {}
    }
    let values = [found.eax, found.ebx, found.ecx, found.edx];
    for (register, value) in [REG_RAX, REG_RBX, REG_RCX, REG_RDX].into_iter().zip(values) {
        registers[register as usize] = value.into();
    }
    registers[REG_RIP as usize] += CPUID.len() as i64;
}

extern "C" fn start() {
    // SAFETY: all zeros are a valid `sigaction`, and `answer` has the form that the flag asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (answer as *const () as usize, libc::SA_SIGINFO);
        libc::sigaction(libc::SIGSEGV, &action, std::ptr::null_mut());
    }
    assert!(allow_cpuid(false), "this processor cannot trap cpuid");
}

#[used]
#[unsafe(link_section = ".init_array")]
static START: extern "C" fn() = start;
