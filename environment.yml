name: scaling-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Binder reads the Python version only in this form.
  - python=3.12
  - pip
  - beautifulsoup4>=4.15,<5
  - contourpy>=1.3,<1.5
  - ipywidgets>=8.1.9,<9
  - jupyterlab>=4.6,<4.8
  - matplotlib-base>=3.11,<3.12
  - nbgrader>=0.9.5,<0.10
  - numpy>=2.4,<2.6
  - pandas>=3.0,<3.2
  - pillow>=12.3,<14
  - scikit-learn>=1.9,<1.10
  - scipy>=1.17,<1.19
  - tqdm>=4.70,<5
