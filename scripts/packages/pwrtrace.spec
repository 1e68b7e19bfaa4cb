# SPDX-License-Identifier: GPL-2.0
#
# For Fedora, where it has not been tried. docs/guide/install.md has the commands.

Name:           pwrtrace
Version:        0.1.0
Release:        1%{?dist}
Summary:        Find what wakes a Linux machine, and what it costs
License:        GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc make pkgconf-pkg-config systemd-rpm-macros
BuildRequires:  glib2-devel json-c-devel liburing-devel
BuildRequires:  zlib-devel libdeflate-devel xxhash-devel elfutils-devel binutils-devel
BuildRequires:  ncurses-devel capstone-devel libpfm-devel libtraceevent-devel libtracefs-devel
BuildRequires:  libzstd-devel elfutils-debuginfod-client-devel libarchive-devel nanopb-devel
Requires:       libarchive
Recommends:     %{name}-dkms = %{version}-%{release}
Suggests:       elfutils-debuginfod-client

%global make_options KDIR=/nonexistent PREFIX=%{_prefix} UNITDIR=%{_unitdir}

%description
pwrread records wake-ups, timers, sleep states, hotspots and energy, and names
the code that armed each timer. It can stay on as a flight recorder.

%package dkms
Summary:        Kernel module of pwrtrace
BuildArch:      noarch
Requires:       dkms

%description dkms
The source of the module that records for pwrread. DKMS builds it for each
kernel whose headers are installed.

%prep
%autosetup

%build
%set_build_flags
%make_build %{make_options} user dkms-source

%install
%set_build_flags
%make_install %{make_options}
mkdir -p %{buildroot}%{_usrsrc}
cp -r build/dkms/%{name}-%{version} %{buildroot}%{_usrsrc}

%post
%systemd_post %{name}.service

%preun
%systemd_preun %{name}.service

%posttrans dkms
dkms install %{name}/%{version} || :

%preun dkms
dkms remove %{name}/%{version} --all || :

%files
%license LICENSE
%{_bindir}/pwrread
%{_mandir}/man1/pwrread.1*
%{_datadir}/bash-completion/completions/pwrread
%{_datadir}/%{name}/
%{_docdir}/%{name}/
%{_unitdir}/%{name}.service

%files dkms
%{_usrsrc}/%{name}-%{version}/
